# As it is from Jazzy on. Names, types and order of the fields fix the wire format.

string name
string[] reference_interfaces
