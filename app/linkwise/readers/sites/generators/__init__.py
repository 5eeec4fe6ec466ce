"""What each site generator does differently: its URLs, its syntax and its config."""
