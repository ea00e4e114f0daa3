"""What a small model is shown."""

from bot.agent.toolset import Toolset
from bot.config.settings import read_settings
from bot.models import small_model
from tools.builtin import BUILTIN

TOOLSET = Toolset(BUILTIN, read_settings({"NODBOT_TZ": "UTC"}))


def parameters(allowed, loaded=()):
    schemas = TOOLSET.schemas(allowed, loaded, small=True)
    return {each["name"]: each["parameters"] for each in schemas}


def test_core_tools_show_few_parameters_and_every_required_one():
    shown = parameters(TOOLSET.everything)
    for name, (_, kept) in small_model.TOOLS.items():
        assert set(shown[name].get("required", ())) <= set(shown[name]["properties"]) == set(kept)


def test_no_parameter_is_out_of_reach():
    whole = BUILTIN["create_event"].schema["parameters"]
    assert parameters(TOOLSET.everything, ["calendar"])["create_event"] == whole
    assert parameters({"create_event"})["create_event"] == whole  # there is no `more_tools` here
