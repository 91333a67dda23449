// Read by jemalloc before main. With many groups, small pages cost more than the hashing does.
extern "C" {
const char* malloc_conf = "thp:always,oversize_threshold:0";
}
