"""A dictionary's senses: reading them, fitting vectors to them, finding them in text, and linking to them."""
