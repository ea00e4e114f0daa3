"""What a small model is shown."""

from bot.agent import small_model
from bot.agent.toolset import Toolset
from bot.config.settings import read_settings
from tools.builtin import BUILTIN

REPERTOIRE = Toolset(BUILTIN, read_settings({"NODBOT_TZ": "UTC"}))


def parameters(allowed, loaded=()):
    schemas = (each["function"] for each in REPERTOIRE.schemas(allowed, loaded, small=True))
    return {each["name"]: each["parameters"] for each in schemas}


def test_core_tools_show_few_parameters_and_every_required_one():
    shown = parameters(REPERTOIRE.everything)
    for name, (_, kept) in small_model.TOOLS.items():
        assert set(shown[name].get("required", ())) <= set(shown[name]["properties"]) == set(kept)


def test_no_parameter_is_out_of_reach():
    whole = BUILTIN["create_event"].schema["parameters"]
    assert parameters(REPERTOIRE.everything, ["calendar"])["create_event"] == whole
    assert parameters({"create_event"})["create_event"] == whole  # there is no `more_tools` here
