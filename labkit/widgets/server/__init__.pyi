from .lab import PromptConnection as PromptConnection
