# Turns listing.txt into a call of each function with random arguments, for random_calls.c.
/^foley_.* -> FoleyResult$/!d
# Owners are destroyed there by hand. The other two would reach the disk and the machine's devices.
/_destroy:\|^foley_inspector_save_capture:\|^foley_device_list:/d
s/ -> FoleyResult$//
s/ \*\*/_out/g
s/ \*const \*/_list/g
s/const \([A-Za-z0-9_]*\) \*/\1_in/g
s/ \*/_at/g
s/\([( ]\)\([A-Za-z0-9_][A-Za-z0-9_]*\)/\1any_\2()/g
s/^\([a-z_]*\): \(.*\)$/CALL(\1, \2)/
