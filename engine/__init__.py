"""The science: algorithms, problems and runs, with no web in sight."""

from evoscope.engine import studies
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.study import Study
from evoscope.engine.runs.run import Run
from evoscope.engine.runs.spec import Spec

__all__ = ["Refusal", "Run", "Spec", "Study", "studies"]
