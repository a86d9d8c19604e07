"""The search for instances. It only proposes values, so it cannot make a verdict wrong.

search                        drives those below
templates, constraints        the symbols to choose, and the conditions on them
construction, draws, linear   values that meet the conditions exactly
approximation                 values that nearly meet them, for Krawczyk's test
editing                       small changes, to break a bound or to simplify a witness
"""
