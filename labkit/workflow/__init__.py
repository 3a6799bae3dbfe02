"""The verbs: measure, export, run and deploy. They return plain values, which the widgets show live."""
