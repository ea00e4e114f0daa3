"""Finds the embedded model's weights, and downloads them on first use."""

import sys
from dataclasses import dataclass
from pathlib import Path

from integrations.failures import BadInput, Failure

DEFAULT = "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf"
FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_NAMES = "a .gguf file, owner/repo/file.gguf, or one of HuggingFaceTB's SmolLM2 models"


@dataclass(frozen=True)
class Weights:
    """A model file on disk, and its chat template."""

    name: str
    path: Path
    template: str = ""
    """The chat template, where the file has none that knows tools."""


def find_weights(name: str, cache: Path) -> Weights:
    """The named model. With no name: the default, or else the fallback."""
    if name:
        return _fetch(name, cache)
    # Once the fallback is here, a start must not wait on the network for the default again.
    if not _converted(FALLBACK, cache).is_file():
        try:
            return _fetch(DEFAULT, cache)
        except Failure:
            _tell(f"{DEFAULT} can't be downloaded here, so Nodbot takes {FALLBACK}.")
    return _fetch(FALLBACK, cache)


def _fetch(name: str, cache: Path) -> Weights:
    import httpx2
    from huggingface_hub.errors import HFValidationError

    if (file := Path(name).expanduser()).is_file():
        return Weights(file.stem, file)
    try:
        if name.startswith("HuggingFaceTB/SmolLM2-") and not name.endswith(".gguf"):
            return _fetch_smollm2(name, cache)
        owner, _, rest = name.partition("/")
        repo, _, filename = rest.partition("/")
        if not (owner and filename.endswith(".gguf")):
            raise HFValidationError(name)
        return Weights(Path(filename).stem, _download(f"{owner}/{repo}", filename))
    except HFValidationError as error:
        raise BadInput(f"NODBOT_LOCAL_MODEL must be {_NAMES}; “{name}” is not.") from error
    except (OSError, httpx2.HTTPError) as error:
        raise Failure(
            f"Couldn't download {name} from Hugging Face ({type(error).__name__}). Check the "
            "network and the free disk space, or set NODBOT_LOCAL_MODEL to a .gguf file."
        ) from error


def _fetch_smollm2(name: str, cache: Path) -> Weights:
    target = _converted(name, cache)
    if not target.is_file():
        from integrations.llm.local.to_gguf import convert

        files = [_download(name, f) for f in ("config.json", "tokenizer.json", "model.safetensors")]
        _tell(f"Converting {name}, once…")
        convert(files[0].parent, target)
    template = Path(__file__).with_name("smollm2.jinja").read_text(encoding="utf-8")
    return Weights(name.partition("/")[2], target, template)


def _download(repo: str, filename: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repo, filename)
    return Path(cached if isinstance(cached, str) else hf_hub_download(repo, filename))


def _converted(name: str, cache: Path) -> Path:
    return cache / f"{name.replace('/', '--')}-Q8_0.gguf"


def _tell(news: str) -> None:
    print(news, file=sys.stderr, flush=True)
