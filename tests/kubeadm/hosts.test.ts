// One cluster serves these suites in turn. The first leaves it healthy.
import './faults.suite';
import './collector.suite';
