"""Types rows into a workbook in LibreOffice, and saves it. Run by Debian's Python, which has the uno module.

Usage: type_into_calc.py PORT WORKBOOK, with the rows as JSON on standard input.
"""

import json
import sys
from pathlib import Path

import uno

port, workbook = sys.argv[1:]
local = uno.getComponentContext()
resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
office = resolver.resolve(f"uno:socket,host=127.0.0.1,port={port};urp;StarOffice.ServiceManager")
hidden = uno.createUnoStruct("com.sun.star.beans.PropertyValue")
hidden.Name = "Hidden"
hidden.Value = True
desktop = office.createInstance("com.sun.star.frame.Desktop")
document = desktop.loadComponentFromURL(Path(workbook).as_uri(), "_blank", 0, (hidden,))
sheet = document.Sheets.getByName("Patients")
for row, cells in enumerate(json.load(sys.stdin), 1):
    for column, text in enumerate(cells):
        # Read as typing is: the cell's format decides whether 007 is a number and 1-2 a date.
        sheet.getCellByPosition(column, row).FormulaLocal = text
document.store()
document.close(True)
