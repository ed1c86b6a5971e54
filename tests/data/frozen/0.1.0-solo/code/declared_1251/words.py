# coding: cp1251
TITLE = "кофе"
