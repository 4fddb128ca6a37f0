// The group-by-site bitmap, summed by hierarchy.
import type { RoutingMap } from '../../../server/schema/policy';
import { Card } from '../../components/page';
import { Empty, Loaded } from '../../components/states';
import { Scroll } from '../../components/table';
import { number } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href, hrefWith, useRoute } from '../../shell/route';

const ROWS = 40;

function Share({ fed, groups }: { fed: number; groups: number }) {
  if (fed === 0) return <td class="share">–</td>;
  return fed === groups ? <td class="share all">all</td> : <td class="share some">{number(fed)}</td>;
}

function Grid({ map: { sites, rows, hierarchies }, under }: { map: RoutingMap; under: string }) {
  if (sites.length === 0) return <Empty>sys has no neighbours.</Empty>;
  if (rows.length === 0) return <Empty>active has no groups under {under}.</Empty>;
  return (
    <>
      <Scroll label="Hierarchies by site">
        <table class="map">
          <thead>
            <tr>
              <th scope="col">Hierarchy</th>
              <th scope="col" class="number">
                Groups
              </th>
              <th scope="col" class="site">
                This site
              </th>
              {sites.map((site) => (
                <th key={site} scope="col" class="site" title={site}>
                  {site}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ name, groups, deeper, accepted, fed }) => (
              <tr key={name}>
                <th scope="row">
                  <a
                    href={
                      deeper ? href(['policy', 'map'], { under: name }) : href(['policy', 'tester'], { groups: name })
                    }
                  >
                    {deeper ? `${name}.*` : name}
                  </a>
                </th>
                <td class="number">{number(groups)}</td>
                <Share fed={accepted} groups={groups} />
                {sites.map((site, i) => (
                  <Share key={site} fed={fed[i] ?? 0} groups={groups} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroll>
      {hierarchies > rows.length && (
        <p class="faint">
          These are the {rows.length} largest of {number(hierarchies)}.{' '}
          {rows.length < 1000 && <a href={hrefWith({ rows: Math.min(rows.length * 5, 1000) })}>Show more</a>}
        </p>
      )}
    </>
  );
}

export function RoutingMapView() {
  const { under = '', rows = ROWS } = useRoute().query;
  const map = useGet<RoutingMap>('/policy/map', { under, limit: rows });
  const up = under && (
    <a class="button" href={href(['policy', 'map'], { under: under.split('.').slice(0, -1).join('.') })}>
      Up a level
    </a>
  );
  return (
    <Card
      title={under ? `Who gets ${under}` : 'Who gets what'}
      note="How many groups of each hierarchy this site accepts and each neighbour is fed. It is for an article in one group, with no Distribution."
      actions={up}
    >
      <Loaded of={map}>{(data) => <Grid map={data} under={under} />}</Loaded>
    </Card>
  );
}
