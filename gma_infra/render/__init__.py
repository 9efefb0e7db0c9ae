"""Plans, reviews and findings as text, Markdown, JSON and code."""
