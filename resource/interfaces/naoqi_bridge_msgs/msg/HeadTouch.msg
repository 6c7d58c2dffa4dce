# One press or release of a pad on the head. Names, types and order of the fields fix the wire format.

uint8 button  # naoqi_driver2 sends 0, 1 or 2 from front to rear: one less than the constants below
uint8 state

uint8 BUTTON_FRONT=1
uint8 BUTTON_MIDDLE=2
uint8 BUTTON_REAR=3

uint8 STATE_RELEASED=0
uint8 STATE_PRESSED=1
