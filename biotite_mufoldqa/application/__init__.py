"""
Wrappers of BLAST+ and HH-suite, and parsers of their output.

They are called as in biotite 2.0, also on 1.6: a method starts the program and returns
a future, whose ``result()`` waits for it.
"""

from biotite_mufoldqa.application.blast import MakeBlastDbApp, PsiBlastApp
from biotite_mufoldqa.application.hhsuite import HHMakeApp, HHSearchApp
from biotite_mufoldqa.application.hit_files import read_hits
from biotite_mufoldqa.application.hits import Hit, Hits
from biotite_mufoldqa.application.tool import MissingProgramError, ProgramError

__all__ = [
    "HHMakeApp",
    "HHSearchApp",
    "Hit",
    "Hits",
    "MakeBlastDbApp",
    "MissingProgramError",
    "ProgramError",
    "PsiBlastApp",
    "read_hits",
]
