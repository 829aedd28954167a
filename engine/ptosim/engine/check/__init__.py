"""The linter: the rules that operations declare, applied to a program with no data."""

from ptosim.engine.check.files import check_file
from ptosim.engine.check.linter import check
from ptosim.engine.check.report import Finding, Reason, Report, Usage, Verdict

__all__ = ["Finding", "Reason", "Report", "Usage", "Verdict", "check", "check_file"]
