def merge_bookings(bookings):
    """Merge overlapping room bookings into continuous busy periods."""
    if not bookings:
        return []

    # Sort by start time so that overlaps are always adjacent
    sorted_bookings = sorted(bookings, key=lambda booking: booking[0])
    merged = [list(sorted_bookings[0])]

    for start, end in sorted_bookings[1:]:
        last_period = merged[-1]

        # Check if this booking overlaps with the previous period
        if start <= last_period[1]:
            last_period[1] = max(last_period[1], end)
        else:
            merged.append([start, end])

    return [tuple(period) for period in merged]
