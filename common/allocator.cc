// Read by jemalloc before main. With many groups, small pages cost more than the hashing does.
// With one arena, what one thread frees another can use, so the process stays near its budget.
// By default a small request would leave a large freed extent whole, and take new memory instead.
extern "C" {
const char* malloc_conf = "thp:always,narenas:1,oversize_threshold:0,lg_extent_max_active_fit:32";
}
