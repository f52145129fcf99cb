"""DiffusionTrend's two prompts."""

EMPTY_PROMPT = ""
WEARING_PROMPT = "model wearing clothes"
STORED_PROMPTS_FILE = "prompts.safetensors"  # stands in for a text encoder
STORED_NAMES = {EMPTY_PROMPT: "empty", WEARING_PROMPT: "wearing"}
