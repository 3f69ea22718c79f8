/* Nothing in the compiler catches an exception, and the tables are a twentieth of a package. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;
