"""Calculations that a course's figures and tables come from. Every module here is discovered by the catalogue."""

from evoscope.engine.core.parameters import discover

discover(__name__)
