from .connection import PromptConnection as PromptConnection
from .contents import LessonFiles as LessonFiles
