"""A model behind an OpenAI-compatible endpoint. `client` puts the other files to use."""
