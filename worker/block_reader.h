// Reading blocks from whichever worker has a good copy. The client does it too.
#pragma once

#include "common/rpc.h"
#include "engine/input/byte_stream.h"
#include "proto/plan.pb.h"

namespace logmill {

// Calls `visit` with each chunk of the span and its checksum, going on at the next address when one
// fails. If none is left, it throws an error that names `file`.
void FetchSpan(Channels& channels, const pb::BlockSpan& span, Text file,
               const std::stop_token& stop, const std::function<void(Text, uint64_t)>& visit);

// The bytes of some spans, a few chunks at a time.
using SpanFetcher = std::function<void(const pb::BlockSpan&, ByteBuffer& empty)>;
std::unique_ptr<ByteStream> StreamOf(std::vector<pb::BlockSpan> spans, SpanFetcher fetch);

}  // namespace logmill
