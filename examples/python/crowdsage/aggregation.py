"""The name of crowd-kit's module, so that only the package's name changes in an import."""

from crowdsage._aggregate import DawidSkene

__all__ = ["DawidSkene"]
