"""The numerical and symbolic solvers: HiGHS, Clarabel and z3. Each is imported when it is first needed."""
