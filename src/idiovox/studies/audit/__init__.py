"""How linkable speakers still are after an anonymiser."""

from idiovox.studies.audit.results import Audit
from idiovox.studies.audit.running import run_audit

__all__ = ["Audit", "run_audit"]
