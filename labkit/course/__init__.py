"""Exercises and their checks, and a student's workspace."""
