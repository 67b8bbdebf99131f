"""What a study found: fold measures, summaries, the ranking, the verdict, and their JSON."""
