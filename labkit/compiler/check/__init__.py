"""Python syntax in, typed IR out. Every refusal of a student's code starts here."""
