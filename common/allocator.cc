// Read by jemalloc before main. With many groups, small pages cost more than the hashing does.
// With one arena, what one thread frees another can use, so the process stays near its budget.
extern "C" {
const char* malloc_conf = "thp:always,narenas:1,oversize_threshold:0";
}
