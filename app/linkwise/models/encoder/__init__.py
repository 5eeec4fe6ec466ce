"""The optional pretrained sentence encoder. Its libraries are imported only once it is set."""
