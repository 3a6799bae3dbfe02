"""Marking a class's notebooks. It runs the students' code: see docs/marking.md."""
