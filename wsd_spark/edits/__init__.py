"""Users' corrections to induced senses. A model stores them, and the senses that they replace."""
