"""The one path by which every network is trained: claim a workspace, train, publish."""
