"""What can be told about the host that Nodbot runs on."""

import os
from pathlib import Path

_HOSTS = {
    "DYNO": "Heroku",
    "RENDER": "Render",
    "RAILWAY_ENVIRONMENT": "Railway",
    "FLY_APP_NAME": "Fly.io",
    "K_SERVICE": "Cloud Run",
    "KUBERNETES_SERVICE_HOST": "Kubernetes",
    "NODBOT_IN_CONTAINER": "A container",
}


def wipe_warning(store: Path | str) -> str | None:
    """Warn of a store that a deploy would wipe. Only a volume is kept, and Heroku has none."""
    host = next((name for setting, name in _HOSTS.items() if os.environ.get(setting)), None)
    if host is None or not isinstance(store, Path):
        return None
    folders = store.resolve().parents
    if host != "Heroku" and any(folder.is_mount() for folder in folders[:-1]):
        return None
    return (
        f"{host} wipes the disk that holds {store}, with every card and reminder. "
        "Put NODBOT_HOME on a volume, or set DATABASE_URL to PostgreSQL."
    )
