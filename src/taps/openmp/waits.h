/* Barriers, waits for tasks, mutual exclusion and master blocks. */
#ifndef STINT_OPENMP_WAITS_H
#define STINT_OPENMP_WAITS_H

#include <omp-tools.h>

void on_sync_region_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                         ompt_data_t *task, const void *return_address);
void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t mutex,
                      const void *return_address);
void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *return_address);
void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *return_address);
void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task, const void *return_address);

#endif
