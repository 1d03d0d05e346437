/* A process may hold the library several times: static, shared, inside a plug-in or a tap. */
#ifndef STINT_RECORD_COPIES_H
#define STINT_RECORD_COPIES_H

/* The recorder of the first copy that has this layout. That copy and this one then stay loaded for good. */
struct recorder *copies_find_recorder(void);

#endif
