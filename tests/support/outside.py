"""Public data that may not ship with the project: TSPLIB files, Johnson's graphs and tables."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("EVOSCOPE_TEST_DATA", Path(__file__).parents[3] / "shared" / "data" / "outside"))
needs_outside_data = pytest.mark.skipif(not FOLDER.is_dir(), reason="no public test data; set EVOSCOPE_TEST_DATA")
