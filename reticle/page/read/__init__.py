"""Reading a page as it is: queries, snapshots, screenshots and source lines."""
