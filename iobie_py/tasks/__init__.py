"""What each task predicts from its parameters. `training` fits those, with the same steps."""
