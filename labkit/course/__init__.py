"""Exercises and their checks, a student's workspace, and marking."""
