# As it is from Jazzy on. Names, types and order of the fields fix the wire format.

string name
string state  # unconfigured, inactive or active
string type
bool is_async
uint16 update_rate
string[] claimed_interfaces
string[] required_command_interfaces
string[] required_state_interfaces
bool is_chainable
bool is_chained
string[] exported_state_interfaces
string[] reference_interfaces
ChainConnection[] chain_connections
