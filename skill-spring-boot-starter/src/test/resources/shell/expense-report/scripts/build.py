"""Usage: build.py RECEIPTS.csv REPORT.xlsx"""
import sys

from openpyxl import Workbook

from receipts import read

rows = read(sys.argv[1])
book = Workbook()
for row in rows:
    book.active.append(row)
book.active.append(["Total", f"=SUM(B1:B{len(rows)})"])
book.save(sys.argv[2])
print("Total:", sum(amount for _, amount in rows))
