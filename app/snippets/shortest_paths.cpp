#include <limits>
#include <queue>
#include <vector>

struct Road {
    int to;
    int minutes;
};

// Travel time from the depot to every junction, using Dijkstra's algorithm
std::vector<int> travelTimes(const std::vector<std::vector<Road>>& roads, int depot) {
    std::vector<int> best(roads.size(), std::numeric_limits<int>::max());
    using Entry = std::pair<int, int>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;

    best[depot] = 0;
    frontier.emplace(0, depot);

    while (!frontier.empty()) {
        auto [elapsed, junction] = frontier.top();
        frontier.pop();
        if (elapsed > best[junction]) continue;  // Stale entry

        for (const Road& road : roads[junction]) {
            int arrival = elapsed + road.minutes;
            if (arrival < best[road.to]) {
                best[road.to] = arrival;
                frontier.emplace(arrival, road.to);
            }
        }
    }
    return best;
}
