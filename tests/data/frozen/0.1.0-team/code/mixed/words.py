TITLE = "naÃ¯ve café"
