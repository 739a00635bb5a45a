#pragma once

// Frozen: what describe() said of the campaign that wrote version1_records.hpp.
namespace testing {

inline constexpr const char* version1_at_snapshot = R"(
record 25 classes 3 spot checks 1 1 refit needed 0 temperature 1.25
item 0 status 3 audit 0 leases 0 votes 1 0 1
  prior 0 0 1 1 0
  posterior 0 0 1
item 1 status 1 audit 1 leases 0 votes
  prior 0 1 1 2 0
  posterior 0 0 0.000333333333333 1 0.999333333333 2 0.000333333333333
item 2 status 2 audit 0 leases 0 votes 0 0 0.5 0 2 0.5 1 1 1
  prior 0 0 0.5 2 0.5
  posterior 0 0 0.587798467328 1 0.000688259723147 2 0.411513272949
item 3 status 0 audit 0 leases 1 votes
  prior 0 1 0.375 2 0.625
  posterior 0 0 0.000678011705377 1 0.404864349054 2 0.594457639241
item 4 status 0 audit 0 leases 0 votes
  prior 1
  posterior 1
annotator 0 expertise 0 points 20 votes 1
  practice 0 0 1 2
  practice 1 30 30 1
  practice 2 30 30 1
  task 3 63 0.968229704301
  session 1 item 2 choices 0 2 answered 0 0 examples 200 2 0 0
  session 1 item 2 choices 1 2 0 answered 1 0 examples 0 0 100 1
annotator 1 expertise 2 points 50 votes 2
  practice 0 1 1 3
  session 1 item 3 choices 2 1 answered 0 0 examples 100 1 200 2
  session 1 item 3 choices 2 1 0 answered 0 0 examples 200 2 101 1
quiz answer 0 1 weight 30 named 1 choices
quiz answer 0 2 weight 30 named 2 choices
quiz answer 0 0 weight 1 named 1 2 choices 0 1 2
)";

inline constexpr const char* version1_at_end = R"(
record 31 classes 4 spot checks 0 1 refit needed 1 temperature 1.25
item 0 status 3 audit 0 leases 0 votes 1 0 1
  prior 0 0 1 1 0
  posterior 0 1 1
item 1 status 1 audit 1 leases 1 votes
  prior 0 1 1 2 0
  posterior 0 0 0.000333333333333 1 0.999333333333 2 0.000333333333333
item 2 status 2 audit 0 leases 0 votes 0 0 0.5 0 2 0.5 1 1 1
  prior 0 0 0.5 2 0.5
  posterior 0 0 0.570119897031 1 0.000704076391184 2 0.429176026578
item 3 status 0 audit 0 leases 0 votes 0 2 1
  prior 0 1 0.375 2 0.625
  posterior 0 0 0.000442881515119 1 0.0466299519699 2 0.952927166515
item 4 status 0 audit 0 leases 1 votes
  prior 1
  posterior 1
annotator 0 expertise 0 points 20 votes 2
  practice 0 0 1 2
  practice 1 30 30 1
  practice 2 30 30 1
  task 1 68 0.968229704301
  session 1 item 2 choices 0 2 answered 0 0 examples 200 2 0 0
  session 1 item 2 choices 1 2 0 answered 1 0 examples 0 0 100 1
annotator 1 expertise 2 points 0 votes 2
  practice 1 0 1 3
  task 4 68 0.021875
  session 1 item 3 choices 2 1 answered 0 0 examples 100 1 200 2
  session 1 item 3 choices 2 1 0 answered 0 0 examples 200 2 101 1
quiz answer 0 1 weight 30 named 1 choices
quiz answer 0 2 weight 30 named 2 choices
quiz answer 0 0 weight 1 named 1 2 choices 0 1 2
)";

}  // namespace testing
