TITLE = "naÃ¯ve  café"
