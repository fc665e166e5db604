"""Tells one warehouse from another without naming it: workspaces are often named after their owners."""

import os
from hashlib import sha256

from lineage_report.sources.clickzetta.address import Address
from lineage_report.sources.clickzetta.profiles import choose_profile, profile_environment


def place_digest(address: Address) -> str:
    """The same for every profile, login and way of connecting that leads to one history."""
    settings = choose_profile(address.profile or os.environ.get("CZ_PROFILE")) | profile_environment()
    keys = ("instance",) if address.instance_wide else ("instance", "workspace")
    return sha256("\n".join(settings.get(key, "").lower() for key in keys).encode()).hexdigest()[:12]
