"""A study's settings: one TOML file, validated as a whole."""

from adnoun.settings.load import load_settings, parse_settings
from adnoun.settings.top_level import Settings

__all__ = ["Settings", "load_settings", "parse_settings"]
