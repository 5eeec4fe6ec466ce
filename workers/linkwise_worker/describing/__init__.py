"""What a version says in words: its thesaurus, and its topics' words and labels."""
