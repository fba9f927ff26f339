"""The actions that workflows name. Every module here is loaded, and registers its own."""
