"""What the reader gets: the page, the Markdown, `report.json`, and the terminal's summary."""
