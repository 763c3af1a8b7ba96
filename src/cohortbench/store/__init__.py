"""The results folder: its file formats, and who may write what."""
